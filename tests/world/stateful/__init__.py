"""The parts of test_stateful.py: a game that does anything, and models of what follows."""
