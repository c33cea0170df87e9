"""The view toolkit: the view tree, page layout, controls, the system's own screens, and painting."""

from phonewright.sim.core.ui.page import BUTTON, FRAME, IMAGE, STATUS_BAR, TEXT, VIEW, Page, dialog
from phonewright.sim.core.ui.view import DANGER, LINE, MUTED, WHITE, Editor, Handler, Rect, Scroll, View, clip, is_empty
