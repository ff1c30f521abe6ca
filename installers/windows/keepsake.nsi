; A per-user installer that needs no administrator. release/windows.py defines VERSION, FOLDER,
; ICON and OUTPUT.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor zlib

!include MUI2.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Keepsake"
!define VAULT_TYPE "Keepsake.Vault"
!define WINDOW "$INSTDIR\keepsakew.exe"

Name "Keepsake"
OutFile "${OUTPUT}"
; Apart from the data folder, which is $LOCALAPPDATA\keepsake.
InstallDir "$LOCALAPPDATA\Programs\Keepsake"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Keepsake will be removed. Your vaults, backups and models stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Only what was installed goes, in case a vault was saved beside it.
!macro RemoveProgram
  retry:
  ClearErrors
  Delete "${WINDOW}"
  Delete "$INSTDIR\keepsake.exe"
  IfErrors 0 closed
  MessageBox MB_RETRYCANCEL "Keepsake is running. Close it, then retry." /SD IDCANCEL IDRETRY retry
  Abort
  closed:
  RMDir /r "$INSTDIR\_internal"
!macroend

!macro RefreshFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Keepsake.lnk" "${WINDOW}"

  WriteRegStr HKCU "Software\Classes\.keepsake" "" "${VAULT_TYPE}"
  WriteRegStr HKCU "Software\Classes\${VAULT_TYPE}" "" "Keepsake vault"
  WriteRegStr HKCU "Software\Classes\${VAULT_TYPE}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "Software\Classes\${VAULT_TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro RefreshFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Keepsake"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Keepsake.lnk"
  DeleteRegKey HKCU "Software\Classes\.keepsake"
  DeleteRegKey HKCU "Software\Classes\${VAULT_TYPE}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro RefreshFileTypes
SectionEnd
