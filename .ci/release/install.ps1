# Installs cocktail from a release. -Links also makes the commands mcp-cocktail and cocoon.
param(
  # The release workflow fills in the address of its own release.
  [string]$From = "$env:COCKTAIL_RELEASE_URL",
  [string]$Dir = "$env:LOCALAPPDATA\Programs\cocktail",
  [switch]$Links
)
$ErrorActionPreference = "Stop"
$ProgressPreference = "SilentlyContinue"
if (-not $From) { throw "Name the release with -From URL" }

$asset = "cocktail-x86_64-pc-windows-msvc.exe"
$work = New-Item -ItemType Directory -Force (Join-Path $Dir ".download")
try {
  foreach ($file in "checksums.txt", $asset) {
    Invoke-WebRequest -UseBasicParsing -TimeoutSec 600 "$($From.TrimEnd('/'))/$file" -OutFile (Join-Path $work $file)
  }
  $found = (Get-FileHash -Algorithm SHA256 -LiteralPath (Join-Path $work $asset)).Hash
  if ((Get-Content -LiteralPath (Join-Path $work "checksums.txt")) -notcontains "$found  $asset") {
    throw "$asset does not match its checksum; nothing was installed"
  }
  $program = Join-Path $Dir "cocktail.exe"
  $replaced = Test-Path -LiteralPath $program
  Move-Item -Force -LiteralPath (Join-Path $work $asset) $program
} finally {
  Remove-Item -Recurse -Force -LiteralPath $work
}
if ($Links) { foreach ($name in "mcp-cocktail", "cocoon") { Copy-Item -Force -LiteralPath $program (Join-Path $Dir "$name.exe") } }

$path = [Environment]::GetEnvironmentVariable("Path", "User")
if ($path -split ";" -notcontains $Dir) { [Environment]::SetEnvironmentVariable("Path", "$path;$Dir", "User") }
"Installed $program. Open a new terminal to use it."
if ($replaced) { 'Run "cocktail check --selftest" in each project, to see whether its hook entries need renewing.' }
