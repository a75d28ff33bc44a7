"""The sections of a generated module that give the backend's results sooner, with an engine from templates/engines."""
