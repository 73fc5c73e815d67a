"""The gateway that every model call passes, and the embedded model. The only importer of LiteLLM."""
