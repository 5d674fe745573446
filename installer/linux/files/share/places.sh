# What `install` and `uninstall` share: where things go.
data=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/irtstudio
menu_entry=$data/applications/irtstudio.desktop
file_type=$data/mime/packages/irtstudio.xml
icon=$data/icons/hicolor/scalable/apps/irtstudio.svg

refuse() {
    echo "$1" >&2
    exit 2
}

refresh_desktop() {
    update-mime-database "$data/mime" 2>/dev/null || true
    update-desktop-database "$data/applications" 2>/dev/null || true
}
