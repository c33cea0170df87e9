"""Every chore. They were chosen before the recorder was fitted to them, and none is dropped for failing."""

from live_apps.actual import chores as actual
from live_apps.miniwob import chores as miniwob
from live_apps.tiddlywiki import chores as tiddlywiki

CHORES = {chore.name: chore for app in (actual, tiddlywiki, miniwob) for chore in app.CHORES}
