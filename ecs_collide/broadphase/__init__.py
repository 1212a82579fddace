"""The broad phase: which bounding boxes may touch."""
