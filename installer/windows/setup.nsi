; The installer and the uninstaller. build.py defines VERSION, WORK, SETUP, KILOBYTES and PYTHON_DLL.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
AllowSkipFiles off

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh

!define PROGRAM "$INSTDIR\IRT Studio.exe"
!define SHORTCUT "$SMPROGRAMS\IRT Studio.lnk"
!define FILE_TYPE "IRTStudio.Project"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\IRT Studio"
; Windows 10 version 1809, the oldest that Qt supports.
!define OLDEST_BUILD 17763

Name "IRT Studio"
BrandingText "IRT Studio ${VERSION}"
OutFile "${SETUP}"
InstallDir "$LOCALAPPDATA\Programs\IRT Studio"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "IRT Studio"
VIAddVersionKey FileDescription "IRT Studio setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "The authors of IRT Studio"

!define MUI_ICON "${WORK}/icon.ico"
!define MUI_UNICON "${WORK}/icon.ico"
!define MUI_DIRECTORYPAGE_TEXT_TOP "IRT Studio will be installed for you alone, in the folder below. \
    It needs no administrator and no network."
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "IRT Studio will be removed. Your projects, data and reports will stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse text
    MessageBox MB_ICONSTOP "${text}" /SD IDOK
    SetErrorLevel 2
    Quit
!macroend

; Windows will not open a library for writing while a program is using it.
!macro WaitUntilClosed folder
    ${DoWhile} ${FileExists} "${folder}\runtime\${PYTHON_DLL}"
        ClearErrors
        FileOpen $0 "${folder}\runtime\${PYTHON_DLL}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "IRT Studio is open. Save your work, close it, and press Retry." /SD IDCANCEL IDRETRY`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro EditPath action
    ExecWait '"$INSTDIR\runtime\pythonw.exe" -I -B "$INSTDIR\runtime\user_path.py" ${action} "$INSTDIR\bin"'
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro RefreshFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
    ReadRegStr $0 HKLM "Software\Microsoft\Windows NT\CurrentVersion" CurrentBuildNumber
    ${If} $0 < ${OLDEST_BUILD}
        !insertmacro Refuse "IRT Studio needs Windows 10 (version 1809 or later) or Windows 11."
    ${EndIf}
FunctionEnd

; Before the earlier copy goes, so that a wrong choice of folder costs nothing.
Function ProveWritable
    CreateDirectory "$INSTDIR"
    ClearErrors
    GetTempFileName $0 "$INSTDIR"
    ${If} ${Errors}
        !insertmacro Refuse "You may not write to $INSTDIR. Run the setup again, and choose a folder of your own."
    ${EndIf}
    Delete $0
FunctionEnd

; Its own uninstaller knows which files it had.
Function RemoveEarlierCopy
    ReadRegStr $1 HKCU "${LISTING}" InstallLocation
    ${If} $1 != ""
    ${AndIf} ${FileExists} "$1\Uninstall.exe"
        !insertmacro WaitUntilClosed $1
        DetailPrint "Removing the earlier copy"
        ExecWait '"$1\Uninstall.exe" /S _?=$1'
        Delete "$1\Uninstall.exe"
        RMDir $1
    ${EndIf}
FunctionEnd

Section
    Call ProveWritable
    Call RemoveEarlierCopy

    ; The uninstaller comes first, so that an installation that breaks off can still be removed.
    SetOutPath "$INSTDIR"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    WriteRegStr HKCU "${LISTING}" DisplayName "IRT Studio"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${PROGRAM}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
    File /r "${WORK}/files/*"

    WriteRegStr HKCU "Software\Classes\.irtstudio" "" "${FILE_TYPE}"
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}" "" "IRT Studio project"
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\DefaultIcon" "" '"${PROGRAM}",0'
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
    !insertmacro RefreshFileTypes
    !insertmacro EditPath add

    ; This becomes the folder that the program starts in.
    SetOutPath "$PROFILE"
    CreateDirectory "$SMPROGRAMS"
    CreateShortcut "${SHORTCUT}" "${PROGRAM}" "" "${PROGRAM}" 0 SW_SHOWNORMAL "" "Analyse exams"
SectionEnd

; Settings and autosaved work are the user's, and stay.
Section Uninstall
    !insertmacro WaitUntilClosed $INSTDIR
    !insertmacro EditPath remove
    Delete "${SHORTCUT}"
    ReadRegStr $0 HKCU "Software\Classes\.irtstudio" ""
    ${If} $0 == "${FILE_TYPE}"
        DeleteRegKey HKCU "Software\Classes\.irtstudio"
    ${EndIf}
    DeleteRegKey HKCU "Software\Classes\${FILE_TYPE}"
    !insertmacro RefreshFileTypes

    !include "${WORK}/remove.nsh"
    Delete "$INSTDIR\Uninstall.exe"
    SetOutPath "$TEMP"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${LISTING}"
SectionEnd
