"""A cited report, in the order of its making: outline, research, writing, revision, assembly."""
