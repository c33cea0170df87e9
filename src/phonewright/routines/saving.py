"""Saving a routine that someone wrote, edited or exported. All that can be checked without running it is checked."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from phonewright.actions import VERBS, Verb, parse_action
from phonewright.actions.verbs import routine_verbs
from phonewright.advice import Advice, Remedy
from phonewright.errors import RoutineError, UsageError
from phonewright.gate import Action
from phonewright.routines import params, sandbox
from phonewright.routines.calls import called_by
from phonewright.routines.library import Library
from phonewright.routines.routine import (
    CODE_FILE,
    IMAGE_FOLDER,
    Content,
    Routine,
    checked_name,
    image_files,
    image_name,
    is_name,
    no_such_image,
    read_bytes,
)
from phonewright.routines.task_pattern import check_template
from phonewright.screen import Box
from phonewright.textfile import read_text

MAX_LINES = 10_000
MAX_BYTES = 2**20


def save(library: Library, name: str, code: str, images: Mapping[str, bytes] | None = None) -> Routine:
    """New code keeps the targets and the images of the version that it follows."""
    earlier = library.current(name) if library.versions(name) else Content(code)
    return save_content(library, name, Content(code, earlier.memory_text, {**earlier.images, **(images or {})}))


def save_content(library: Library, name: str, content: Content) -> Routine:
    _check_length(content.code)
    check(content, is_new=True)
    called_by(checked_name(name), content.code, library.current)
    return library.add(name, content)


def import_folder(library: Library, folder: Path, name: str) -> Routine:
    if folder.is_file():
        raise UsageError(f"{folder} is a file.", "Import its folder, or use `phonewright routine save NAME FILE`.")
    found = Routine.read(folder, name)
    for image in found.images:
        found.image(image)
    return save_content(library, name, Content(found.code, found.memory.for_any_line().dumps(), found.images))


def read_unsaved(library: Library, file: Path, name: str) -> Routine:
    """A file, checked as saving would check it. It has the images beside it and, if it is an export, its memory."""
    if file.name == CODE_FILE:
        found = Routine.read(file.parent, name)
    else:
        # A project's folder of images may hold others, which could not be a routine's.
        named = {each.stem.lower(): each for each in image_files(file.parent)}
        images = {stem: read_bytes(each) for stem, each in named.items() if is_name(stem)}
        found = Routine(read_text(file), images=images, name=name, version=0, folder=file.parent)
    _check_length(found.code)
    library.check_holds_no_secret(found.code)
    try:
        check(found, is_new=True)
    except RoutineError as error:
        if isinstance(error.remedy, Remedy) and error.remedy.advice is Advice.ADD_IMAGE:
            error.remedy = f"Put it in {file.parent / IMAGE_FOLDER}, as a PNG of that name."
        raise
    called_by(name, found.code, lambda called: library.latest_approved(called) or library.current(called))
    return replace(found, memory_text=found.memory.for_any_line().dumps())


def image_from(file: Path, box: Box | None) -> bytes:
    """With a box, a distinctive piece of a screenshot. Without, a picture that is cut already."""
    from phonewright.screen.images.picture import Picture
    from phonewright.screen.images.reference import Reference, cut

    if box is None:
        return Reference.of(read_bytes(file), str(file)).to_png()
    source = "The box {},{},{},{} of {}".format(*box, file)
    return cut(Picture.of(read_bytes(file), str(file)), box, source).to_png()


def check(content: Content, *, is_new: bool = False) -> None:
    sandbox.check(content.code, is_new=is_new)
    check_template(content.code)
    for line, action in _written_out(content.code):
        if (image := getattr(action, "image", None)) and image_name(image) not in content.images:
            raise no_such_image(image, content.images, line)


def _check_length(code: str) -> None:
    """Not part of `check`, which a version that is stored already must pass whatever its length."""
    remedy = "Repeat steps with a loop, or split it into several routines."
    encoded = code.encode(errors="replace")
    if len(encoded) > MAX_BYTES:
        raise RoutineError(f"The routine's code is larger than the limit of {MAX_BYTES // 2**20} MiB.", remedy)
    if (lines := len(encoded.rstrip().splitlines())) > MAX_LINES:
        raise RoutineError(f"The routine has {lines:,} lines, and the limit is {MAX_LINES:,}.", remedy)


def dry_run(call: ast.Call) -> Verb | None:
    """The action that a verb's call would make. None unless all its arguments are literal."""
    try:
        args = [ast.literal_eval(each) for each in call.args]
        kwargs = {each.arg or "": ast.literal_eval(each.value) for each in call.keywords}
    except (ValueError, TypeError):
        return None
    if "" in kwargs:
        return None
    return parse_action(VERBS[ast.unparse(call.func)].call_to_json(tuple(args), kwargs))


def _written_out(code: str) -> Iterator[tuple[int, Action]]:
    """Each call whose arguments are all literal. A mistake in one would otherwise stop a run halfway."""
    tree = params.parse(code)
    verbs = set(routine_verbs()) - {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    for node in ast.walk(tree):
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in verbs):
            continue
        try:
            action = dry_run(node)
        except UsageError as error:
            said = f"Line {node.lineno}: {error.message}"
            raise RoutineError(said, "Correct it, and try again.", line=node.lineno) from None
        if action:
            yield node.lineno, action
