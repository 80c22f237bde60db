"""The memory that outlives the logs: every call once, its price, and the reports made from them."""
