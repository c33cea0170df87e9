"""TiddlyWiki and its chores."""
