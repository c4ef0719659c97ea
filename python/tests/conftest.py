import subprocess

import pytest
from graphs import OFFSET, ROOT


@pytest.fixture(scope="session")
def compile_library(tmp_path_factory):
    def compile_it(source):
        library = tmp_path_factory.mktemp("library") / "libcustom.so"
        include = ROOT / "reference_model" / "include"
        command = ["cc", "-shared", "-fPIC", f"-I{include}", "-xc", "-", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        return library

    return compile_it


@pytest.fixture(scope="session")
def offset_library(compile_library):
    return compile_library(OFFSET.with_suffix(".c").read_text())
