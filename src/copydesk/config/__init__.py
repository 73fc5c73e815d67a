"""From the three YAML files and a run's options to a checked Spec."""
