"""Compiles the core with mypyc when the package is built. If that fails, the same source is installed as it is."""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BUILD = runpy.run_path(str(ROOT / "leakguard" / "build.py"))
STAMP = Path("leakguard", BUILD["STAMP"])
# mypyc's checks make even a one-line function too long for GCC to inline by default.
LINUX_FLAGS = ["--param=inline-unit-growth=200", "--param=max-inline-insns-auto=80", "-fno-plt"]
# Some distributions keep a frame pointer, and the pass over a text needs that register.
LINUX_FLAGS += ["-fomit-frame-pointer"]
# Two settings that mypyc has no option for.
SETTINGS = """
#include <CPy.h>
/* CPython defers a deeply nested free in the object's GC header, which an `acyclic` class lacks, so mypyc's use of that
   corrupts the heap. Our objects do not need it: their chains are short, or pass through lists. */
#undef CPy_TRASHCAN_BEGIN
#undef CPy_TRASHCAN_END
#define CPy_TRASHCAN_BEGIN(object, dealloc)
#define CPy_TRASHCAN_END(object)
/* Told that tracebacks are rare, the compiler moves all error paths out of the loops, which halves their time. */
#ifdef __GNUC__
__attribute__((cold)) __typeof__(CPy_AddTraceback) CPy_AddTraceback;
#endif
"""
LIBRARY = "leakguard.native"


def built_files():
    """Relative to the root. The stamp is last, so that it never stands beside half a build."""
    modules = [Path("leakguard", source) for source in BUILD["sources"]()] + [
        Path(LIBRARY.replace(".", "/") + "__mypyc")
    ]
    return [module.with_suffix(EXTENSION_SUFFIXES[0]) for module in modules] + [STAMP]


def compile_in(folder):
    """On a copy, so that a failure leaves nothing behind. Returns whether it worked."""
    shutil.copytree(
        ROOT / "leakguard", folder / "leakguard", ignore=shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    )
    digest = BUILD["digest"]()
    if subprocess.run([sys.executable, __file__, "--run-mypyc"], cwd=folder, check=False).returncode:
        return False
    (folder / STAMP).write_text(digest, "ascii")
    return True


def run_mypyc():
    from mypyc.build import mypycify
    from setuptools import setup

    # The libraries are not installed where a package is built, and CI has checked the types with them.
    options = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent", "--no-site-packages"]
    paths = [f"leakguard/{source}" for source in BUILD["sources"]()]
    extensions = mypycify(options + paths, group_name=LIBRARY, opt_level="3", debug_level="0")
    settings = Path("settings.h").resolve()
    settings.write_text(SETTINGS, "ascii")
    for extension in extensions:
        # A newer compiler's warning must not cost the build.
        flags = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
        if extension.name.startswith(LIBRARY):
            flags += ["/FI" if sys.platform == "win32" else "-include", str(settings)]
        extension.extra_compile_args = flags + (LINUX_FLAGS if sys.platform == "linux" else [])
    setup(
        name="leakguard-core", packages=[], ext_modules=extensions, script_args=["-q", "build_ext", "--inplace", "-j2"]
    )


def compile_in_place():
    with tempfile.TemporaryDirectory() as folder:
        if not compile_in(Path(folder)):
            return False
        for file in built_files():
            # A running process keeps the file that it has mapped.
            (ROOT / file).unlink(missing_ok=True)
            shutil.copy(Path(folder, file), ROOT / file)
    return True


def get_build_hook():
    from hatchling.builders.hooks.plugin.interface import BuildHookInterface

    class Compile(BuildHookInterface):
        def initialize(self, version, build_data):
            self.scratch = tempfile.TemporaryDirectory()
            is_current = BUILD["why_not_built"]() is None
            folder = ROOT if is_current else Path(self.scratch.name)
            if os.environ.get(BUILD["SWITCH"]) == "0":
                return
            if not (is_current or (compile_in_place() if version == "editable" else compile_in(folder))):
                self.app.display_warning("leakguard could not be compiled, and will run from its source")
            elif version != "editable":
                build_data["force_include"] |= {str(folder / file): file.as_posix() for file in built_files()}
                build_data.update(pure_python=False, infer_tag=True)

        def finalize(self, version, build_data, artifact_path):
            self.scratch.cleanup()

    return Compile


if __name__ == "__main__":
    sys.exit(run_mypyc() if sys.argv[1:] == ["--run-mypyc"] else not compile_in_place())
