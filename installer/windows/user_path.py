"""`user_path.py add|remove FOLDER` edits the user's PATH. NSIS cannot do so safely: it cuts long text short."""

import sys
import winreg

action, folder = sys.argv[1:]
with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
    try:
        path, kind = winreg.QueryValueEx(key, "Path")
    except FileNotFoundError:
        path, kind = "", winreg.REG_EXPAND_SZ
    entries = [entry for entry in path.split(";") if entry.lower() != folder.lower()] if path else []
    if action == "add":
        entries.append(folder)
    if entries:
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries))
    elif path:
        winreg.DeleteValue(key, "Path")
