"""The built-in scene of `edgeid demo`."""
