"""Starting the services: under our own supervisor, or under systemd."""
