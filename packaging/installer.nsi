; A per-user installer. windows.py defines the names in capitals.
Target ${TARGET}
!ifdef QUICK
  SetCompressor zlib
!else
  SetCompressor /SOLID lzma
  ; Wide enough to see that the two programs hold the same Python code.
  SetCompressorDictSize 64
!endif
!ifdef SIGN
  !finalize '${SIGN} "%1"' = 0
  !uninstfinalize '${SIGN} "%1"' = 0
!endif

!include LogicLib.nsh
!include FileFunc.nsh
!include MUI2.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Lariat"
!define CLASSES "Software\Classes"
!define PROJECT "Lariat.Project"

Name "Lariat"
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
InstallDir "$LOCALAPPDATA\Programs\Lariat"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
BrandingText "Lariat ${VERSION}"

VIProductVersion "${VERSION_NUMBERS}"
VIAddVersionKey ProductName "Lariat"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "Lariat setup"
VIAddVersionKey LegalCopyright "The Lariat authors"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Lariat will be installed for you alone, in this folder. \
  It needs no administrator and no internet."
!define MUI_FINISHPAGE_RUN "$INSTDIR\Lariat.exe"
!define MUI_FINISHPAGE_NOREBOOTSUPPORT
!define MUI_WELCOMEFINISHPAGE_BITMAP "${SIDE_PICTURE}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Lariat will be removed. Your data files, projects and reports will stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. It may hold unsaved work, so it is never closed from here.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "Lariat is open. Save your work and close it, then press Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 3
      Abort "Nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

!macro RefreshAssociations
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  ReadRegStr $1 HKCU "${ENTRY}" InstallLocation
  ${If} $1 == ""
    StrCpy $1 $INSTDIR
  ${EndIf}
  !insertmacro WaitUntilClosed "$1\Lariat.exe"
  !insertmacro WaitUntilClosed "$1\lariat-cli.exe"

  ; The new uninstaller proves that the folder can be written to, before the old version is touched.
  ClearErrors
  CreateDirectory "$INSTDIR"
  WriteUninstaller "$INSTDIR\Uninstall.new"
  ${If} ${Errors}
    MessageBox MB_ICONSTOP "You may not write in $INSTDIR. Run this again and choose another folder." /SD IDOK
    SetErrorLevel 2
    Abort "Nothing was changed."
  ${EndIf}

  ; Only the old version's uninstaller knows which files are its own.
  ${If} ${FileExists} "$1\Uninstall.exe"
  ${AndIf} ${FileExists} "$1\lariat-cli.exe"
    DetailPrint "Removing the earlier version"
    ExecWait '"$1\Uninstall.exe" /S /UPGRADE _?=$1'
    Delete "$1\Uninstall.exe"
    RMDir "$1"
  ${EndIf}

  SetOutPath "$INSTDIR"
  Delete "$INSTDIR\Uninstall.exe"
  Rename "$INSTDIR\Uninstall.new" "$INSTDIR\Uninstall.exe"
  AllowSkipFiles off
  File /r "${APP}"
  CreateShortcut "$SMPROGRAMS\Lariat.lnk" "$INSTDIR\Lariat.exe"

  WriteRegStr HKCU "${CLASSES}\.lariat" "" "${PROJECT}"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}" "" "Lariat project"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}\DefaultIcon" "" "$INSTDIR\Lariat.exe,0"
  WriteRegStr HKCU "${CLASSES}\${PROJECT}\shell\open\command" "" '"$INSTDIR\Lariat.exe" "%1"'
  !insertmacro RefreshAssociations

  WriteRegStr HKCU "${ENTRY}" DisplayName "Lariat"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\Lariat.exe"
  WriteRegStr HKCU "${ENTRY}" Publisher "The Lariat authors"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed "$INSTDIR\Lariat.exe"
  !insertmacro WaitUntilClosed "$INSTDIR\lariat-cli.exe"
  !include "${REMOVALS}"

  ; An upgrade keeps the user's preferences, and whatever they have pinned to the taskbar.
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 "/UPGRADE" $1
  ${IfNot} ${Errors}
    Return
  ${EndIf}

  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Lariat.lnk"
  RMDir /r "$LOCALAPPDATA\Lariat\Cache"
  RMDir "$LOCALAPPDATA\Lariat"
  DeleteRegKey HKCU "Software\Lariat"
  ReadRegStr $0 HKCU "${CLASSES}\.lariat" ""
  ${If} $0 == "${PROJECT}"
    DeleteRegKey HKCU "${CLASSES}\.lariat"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${PROJECT}"
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro RefreshAssociations
SectionEnd
