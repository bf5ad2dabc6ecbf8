# Builds each installer on its own system, installs it and uses it. A tag such as v1.0.0 also drafts a release.
name: Installers

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  LARIAT_BUILD_CACHE: ${{ github.workspace }}/../lariat-build
  PYTHONUTF8: "1"

jobs:
  windows:
    runs-on: windows-2025
    timeout-minutes: 60
    env:
      CAN_SIGN: ${{ secrets.AZURE_SIGNING_METADATA != '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install NSIS
        run: |
          choco install nsis --yes --no-progress
          Add-Content $env:GITHUB_PATH "${env:ProgramFiles(x86)}\NSIS"
      - name: Set up Azure Artifact Signing
        if: env.CAN_SIGN == 'true'
        env:
          METADATA: ${{ secrets.AZURE_SIGNING_METADATA }}
        run: |
          nuget install Microsoft.ArtifactSigning.Client -ExcludeVersion -OutputDirectory $env:RUNNER_TEMP
          $library = Get-Item "$env:RUNNER_TEMP\Microsoft.ArtifactSigning.Client\bin\x64\Azure.CodeSigning.Dlib.dll"
          Set-Content "$env:RUNNER_TEMP\signing.json" $env:METADATA
          Add-Content $env:GITHUB_ENV "LARIAT_SIGN_LIBRARY=$($library.FullName)"
          Add-Content $env:GITHUB_ENV "LARIAT_SIGN_METADATA=$env:RUNNER_TEMP\signing.json"
          $signtool = Get-ChildItem "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe" |
            Select-Object -Last 1
          Add-Content $env:GITHUB_PATH $signtool.DirectoryName
      - name: Build
        env:
          AZURE_TENANT_ID: ${{ secrets.AZURE_TENANT_ID }}
          AZURE_CLIENT_ID: ${{ secrets.AZURE_CLIENT_ID }}
          AZURE_CLIENT_SECRET: ${{ secrets.AZURE_CLIENT_SECRET }}
        run: python packaging/build.py
      - name: Install and use
        run: |
          $setup = Start-Process (Get-Item dist\*-setup.exe).FullName /S -Wait -PassThru
          if ($setup.ExitCode) { throw "Setup ended with status $($setup.ExitCode)." }
          $app = "$env:LOCALAPPDATA\Programs\Lariat"
          & "$env:LARIAT_BUILD_CACHE\environment\Scripts\python.exe" packaging/acceptance.py `
            "$app\lariat-cli.exe" --window "$app\Lariat.exe" `
            --folder "$env:RUNNER_TEMP\trial" --screenshot windows.png
      - name: Uninstall
        run: |
          $app = "$env:LOCALAPPDATA\Programs\Lariat"
          Start-Process "$app\Uninstall.exe" /S -Wait
          if (Test-Path $app) { throw "The uninstaller left $app." }
      - uses: actions/upload-artifact@v4
        with:
          name: installer-windows
          path: dist/*
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: screenshot-windows
          path: windows.png

  macos:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      CAN_SIGN: ${{ secrets.MACOS_CERTIFICATE != '' }}
      CAN_NOTARISE: ${{ secrets.MACOS_CERTIFICATE != '' && secrets.APPLE_ID != '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Load the signing certificate
        if: env.CAN_SIGN == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db" key="$(uuidgen)" file="$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$key" "$keychain"
          security set-keychain-settings -lut 21600 "$keychain"
          security unlock-keychain -p "$key" "$keychain"
          echo "$CERTIFICATE" | base64 --decode > "$file"
          security import "$file" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          rm "$file"
          security set-key-partition-list -S apple-tool:,apple: -k "$key" "$keychain" > /dev/null
          security list-keychains -d user -s "$keychain" login.keychain
          identity="$(security find-identity -v -p codesigning "$keychain" | awk '/Developer ID Application/ {print $2; exit}')"
          test -n "$identity"
          echo "LARIAT_SIGN_IDENTITY=$identity" >> "$GITHUB_ENV"
      - name: Store the notary's credentials
        if: env.CAN_NOTARISE == 'true'
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db"
          xcrun notarytool store-credentials lariat --keychain "$keychain" \
            --apple-id "$APPLE_ID" --team-id "$TEAM" --password "$PASSWORD"
          echo "LARIAT_NOTARY_KEYCHAIN=$keychain" >> "$GITHUB_ENV"
      - name: Build
        run: python packaging/build.py
      - name: Install and use
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/image"
          ditto "$RUNNER_TEMP/image/Lariat.app" /Applications/Lariat.app
          hdiutil detach -force "$RUNNER_TEMP/image"
          "$LARIAT_BUILD_CACHE/environment/bin/python" packaging/acceptance.py \
            /Applications/Lariat.app/Contents/MacOS/Lariat --folder "$RUNNER_TEMP/trial" --screenshot macos.png
          # Using the app must not have changed it.
          codesign --verify --deep --strict /Applications/Lariat.app
      - name: Ask Gatekeeper
        if: env.CAN_NOTARISE == 'true'
        run: spctl --assess --type execute --verbose /Applications/Lariat.app
      - uses: actions/upload-artifact@v4
        with:
          name: installer-${{ matrix.runner }}
          path: dist/*
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: screenshot-${{ matrix.runner }}
          path: macos.png

  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Run the checks and the tests
        run: .ci/run
      - name: Build
        run: python packaging/build.py
      - name: Unpack and use
        run: |
          tar -xf dist/*.tar.gz -C "$RUNNER_TEMP"
          xvfb-run -a -s "-screen 0 1600x1000x24" "$LARIAT_BUILD_CACHE/environment/bin/python" \
            packaging/acceptance.py "$RUNNER_TEMP/Lariat/lariat" --folder "$RUNNER_TEMP/trial"
      - uses: actions/upload-artifact@v4
        with:
          name: installer-linux
          path: dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [windows, macos, linux]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: installer-*
          merge-multiple: true
      - name: Attach the installers to a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
        run: |
          # The files carry the version in engine/__init__.py, which must be the tag's.
          test -f "Lariat-${TAG#v}-windows-setup.exe"
          sha256sum Lariat-* > SHA256SUMS.txt
          gh release view "$TAG" > /dev/null || gh release create "$TAG" --draft --title "Lariat ${TAG#v}" --notes ""
          gh release upload "$TAG" --clobber Lariat-* SHA256SUMS.txt
