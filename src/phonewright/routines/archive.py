"""A routine's exported folder as one zip file, for a browser."""

import io
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from phonewright.errors import UsageError
from phonewright.routines import saving
from phonewright.routines.library import Library
from phonewright.routines.routine import CODE_FILE, IMAGE_FOLDER, MEMORY_FILE, Content, Routine, image_name
from phonewright.textfile import text_of

_MOST_UNPACKED_BYTES = 50 * 2**20


def zipped(library: Library, routine: Routine) -> bytes:
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        library.export(routine, Path(folder))
        for file in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
            archive.write(file, routine.name / file.relative_to(folder))
    return packed.getvalue()


def import_file(library: Library, name: str, content: bytes, file_name: str) -> Routine:
    """A zip file with a routine's folder in it, or else the code alone."""
    if not content.startswith(b"PK\x03\x04"):
        return saving.save(library, name, text_of(content, file_name))
    with tempfile.TemporaryDirectory() as folder:
        try:
            _unpacked(zipfile.ZipFile(io.BytesIO(content)), file_name).write(Path(folder))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise UsageError(f"{file_name} is damaged, or has a password.", "Export the routine again.") from None
        return saving.import_folder(library, Path(folder), name)


def _unpacked(archive: zipfile.ZipFile, file_name: str) -> Content:
    """No name in it is used as a path."""
    if sum(each.file_size for each in archive.infolist()) > _MOST_UNPACKED_BYTES:
        raise UsageError(f"{file_name} holds more than the limit of {_MOST_UNPACKED_BYTES // 2**20} MiB.")
    files = {PurePosixPath(each.filename.replace("\\", "/")): each for each in archive.infolist()}
    folders = [path.parent for path in files if path.name == CODE_FILE]
    if len(folders) != 1:
        raise UsageError(f"{file_name} holds {len(folders)} routines.", "Choose a file that one was exported to.")
    code = text_of(archive.read(files[folders[0] / CODE_FILE]), CODE_FILE)
    memory = files.get(folders[0] / MEMORY_FILE)
    images = {
        image_name(path.stem): archive.read(each)
        for path, each in files.items()
        if path.parent == folders[0] / IMAGE_FOLDER and path.suffix.lower() == ".png" and path.name[0] != "."
    }
    return Content(code, text_of(archive.read(memory), MEMORY_FILE), images) if memory else Content(code, images=images)
