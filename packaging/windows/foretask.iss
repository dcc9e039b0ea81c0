; Inno Setup 6.3 or later. build.py gives Version, Frozen (PyInstaller's folder) and Icon.

[Setup]
; Upgrades find the installation by this id: never change it.
AppId=org.foretask.Foretask
AppName=Foretask
AppVersion={#Version}
AppPublisher=The Foretask contributors
VersionInfoVersion={#Version}
DefaultDirName={autopf}\Foretask
DisableProgramGroupPage=yes
; For this person alone, so that no administrator is needed; /ALLUSERS installs for everyone.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=commandline
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
; The oldest Windows that Qt 6 runs on.
MinVersion=10.0.17763
ChangesAssociations=yes
; The capture process has no window through which it could be asked to close.
CloseApplications=force
RestartApplications=no
SetupIconFile={#Icon}
UninstallDisplayIcon={app}\foretaskw.exe
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
; An earlier version's libraries and migrations must not mix with this one's.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Frozen}\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\Foretask"; Filename: "{app}\foretaskw.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.foretask"; ValueType: string; ValueData: "Foretask.Guide"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\.foretask-invitation"; ValueType: string; ValueData: "Foretask.Guide"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Foretask.Guide"; ValueType: string; ValueData: "Foretask guide or invitation"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Foretask.Guide\DefaultIcon"; ValueType: string; ValueData: "{app}\foretaskw.exe,0"
Root: HKA; Subkey: "Software\Classes\Foretask.Guide\shell\open\command"; ValueType: string; ValueData: """{app}\foretaskw.exe"" --guide ""%1"""
; Only Foretask's own setting writes this value.
Root: HKCU; Subkey: "Software\Microsoft\Windows\CurrentVersion\Run"; ValueType: none; ValueName: "Foretask"; Flags: dontcreatekey uninsdeletevalue

[Run]
Filename: "{app}\foretaskw.exe"; Description: "Start Foretask"; Flags: nowait postinstall skipifsilent

[Code]
// Unlike Setup, Uninstall closes nothing, and a Foretask that was left running would go on recording.
function InitializeUninstall: Boolean;
var
  Stream: TFileStream;
begin
  Result := True;
  if FileExists(ExpandConstant('{app}\foretaskw.exe')) then
    try
      // A running program cannot be opened for writing.
      Stream := TFileStream.Create(ExpandConstant('{app}\foretaskw.exe'), fmOpenReadWrite or fmShareDenyNone);
      Stream.Free;
    except
      SuppressibleMsgBox('Quit Foretask from its tray icon, then uninstall it.', mbError, MB_OK, IDOK);
      Result := False;
    end;
end;
