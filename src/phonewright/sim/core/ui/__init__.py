"""The view toolkit: the view tree, page layout, controls, overlays, the system's own screens, and painting."""
