"""The narrow phase: exact questions about one or two forms."""
