"""Works out which folders a config file belongs to, and the variables by which hosts name them."""

import os
from pathlib import Path
from typing import Any

from ...values.json_values import as_dict, as_list

CLAUDE_DESKTOP = "claude_desktop_config.json"
GEMINI_EXTENSION = "gemini-extension.json"

# VS Code and Windsurf keep the settings for all of a user's projects in folders of these names.
_USER_FOLDERS = ("User", "windsurf")


class Folders:
    """`project` is where a command runs, and where relative paths start."""

    def __init__(self, file: Path, data: Any) -> None:
        self.file = Path(os.path.normpath(file))
        self.roots = _workspace_roots(self.file, data)
        self.project = next(iter(self.roots.values()), _project_of(self.file))
        self.plugin = _plugin_of(self.file)

    def variables(self) -> dict[str, str]:
        """Returns the variables that a host fills by itself."""
        variables = {
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
            "CLAUDE_PLUGIN_ROOT": str(self.plugin or self.file.parent),
            # A plugin is installed apart from the project in which it is used.
            "CLAUDE_PROJECT_DIR": os.environ.get("CLAUDE_PROJECT_DIR")
            or str(Path.cwd() if self.plugin else self.project),
            "cwd": str(self.project),
            "extensionPath": str(self.file.parent),
            # An extension is installed apart from the project in which it is used.
            "workspacePath": str(Path.cwd()),
        }
        by_suffix = {f":{name}": folder for name, folder in self.roots.items()}
        if len(self.roots) <= 1:
            by_suffix[""] = self.project
        for suffix, folder in by_suffix.items():
            variables[f"workspaceFolder{suffix}"] = str(folder)
            variables[f"workspaceRoot{suffix}"] = str(folder)
            variables[f"workspaceFolderBasename{suffix}"] = folder.name
        return variables


def expand_home(path: str) -> str:
    # `Path` would drop the "./" of a command.
    return os.path.expanduser(path)  # noqa: PTH111


def _project_of(file: Path) -> Path:
    """Returns the project of a file. A file for all of a user's projects belongs to the current folder."""
    folder = file.parent
    if folder.parts[-2:] in ((".continue", "mcpServers"), (".kiro", "settings"), (".junie", "mcp")):
        folder = folder.parent
    if folder.name.startswith("."):  # This is a host's own folder, such as .vscode or .codex.
        folder = folder.parent
    is_for_all_projects = folder in (Path.home(), Path.home() / ".config" / "opencode") or folder.name in _USER_FOLDERS
    return Path.cwd() if is_for_all_projects else folder


def _plugin_of(file: Path) -> Path | None:
    """Returns the root of the Claude Code plugin that holds a file, if one does."""
    for folder in file.parents:
        if (folder / ".claude-plugin" / "plugin.json").is_file():
            return folder
    return None


def _workspace_roots(file: Path, data: Any) -> dict[str, Path]:
    """Returns the folders of a VS Code workspace file by their names. Any other file has none."""
    if file.suffix != ".code-workspace":
        return {}
    roots: dict[str, Path] = {}
    for listed in map(as_dict, as_list(as_dict(data).get("folders"))):
        if isinstance(listed.get("path"), str):
            folder = Path(os.path.normpath(file.parent / listed["path"]))
            roots.setdefault(str(listed.get("name") or folder.name), folder)
    return roots
