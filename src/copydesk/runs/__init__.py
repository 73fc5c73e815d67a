"""What a run stores: its folder, its journal of typed events, and lessons."""
