"""Writing users' files, and reading them back."""

import io
import tarfile
import zipfile

from rejoinder.corpus.account import Account
from rejoinder.corpus.readers import read_corpus


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(*paths, **reading):
    """Each pair's two texts, and the account."""
    account = Account()
    return [pair[:2] for _, pair in read_corpus(paths, reading, account)], account


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content.encode())
            archive.addfile(entry, io.BytesIO(content.encode()))
    return data.getvalue()
