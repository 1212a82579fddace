"""All that knows esper's private tables."""
