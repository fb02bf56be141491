"""Speed and memory against their targets. Run with `make bench`."""
