"""The commands, a module for each family. Only the module of the command that is called is imported."""

import typer

#: What may follow `phonewright`. Each module adds its commands and groups as it is imported.
TOP_LEVEL: dict[str, typer.Typer] = {}


def new_tree(name: str | None = None) -> typer.Typer:
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    return typer.Typer(
        name=name,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings=settings,
    )
