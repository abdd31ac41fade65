"""Check the mathematics that a notebook prints. The entry point is `checks.Page`."""
