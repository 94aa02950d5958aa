"""Digital pan and zoom: whom to frame, where the window should be, and how it gets there."""
