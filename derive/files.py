"""Write an output file whole or not at all, and never over an input."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from numeric.errors import Error


def write_output(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise Error(f"{path} is an input; choose another name for the output")
    if path.is_dir():
        raise Error(f"{path} is a folder; name a file")
    if not path.parent.is_dir():
        raise Error(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not os.access(path, os.W_OK):
        raise Error(f"{path} is read-only; choose another name for the output")
    content = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
        path.write_bytes(content)
        return
    target = path.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".derive-") as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(content)
        if target.exists():
            _copy_access(target, draft)
        os.replace(draft, target)


def _copy_access(old: Path, new: Path) -> None:
    """Nobody may read the new file who could not read the old one."""
    shutil.copystat(old, new)  # with its access control list
    os.utime(new)
    was, now = old.stat(), new.stat()
    if (was.st_uid, was.st_gid) != (now.st_uid, now.st_gid):
        try:
            os.chown(new, was.st_uid if os.geteuid() == 0 else -1, was.st_gid)
        except PermissionError:
            new.chmod(was.st_mode & ~0o070)
