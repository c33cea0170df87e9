"""The view toolkit: the view tree, page layout, controls, the system's own screens, and painting."""
