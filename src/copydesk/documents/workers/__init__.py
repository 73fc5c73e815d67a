"""Processes that read files side by side: `pool` runs in the caller, and `worker` in each of them."""
