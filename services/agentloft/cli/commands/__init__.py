"""One file for each command. Only `main.py` imports them."""
