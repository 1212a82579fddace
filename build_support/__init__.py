"""What setup.py needs to compile the core on any machine. None of it is installed."""
