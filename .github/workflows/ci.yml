name: ci

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    name: Cross-build, and test under Wine
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Allow user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The tests fail on purpose hundreds of times, which must not reach this job's summary.
      - name: Test
        run: env -u GITHUB_ACTIONS -u GITHUB_STEP_SUMMARY -u GITHUB_OUTPUT ci/test
      - name: The suite against the wine back end
        run: ci/conform
      - name: Package
        run: cpack --config build/CPackConfig.cmake -B build/package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: build/package/*.zip*
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: build
          path: |
            build/bin/*.exe
            build/tests/**/*.exe
          if-no-files-found: error
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report-wine
          path: sbx-report

  windows:
    name: The gate on Windows
    needs: linux
    runs-on: windows-latest
    timeout-minutes: 60
    # Each step runs whatever came before it, so that one run shows every fault.
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: build
          path: build
      - name: Note the machine's state
        id: ready
        run: ./ci/windows/snapshot.ps1 diagnostics/state-before.txt
      # Before `sbx setup`: one of them sets the sandbox up and removes it by itself.
      - name: Tests
        if: ${{ !cancelled() }}
        env:
          SBX_DISPOSABLE_HOST: "1"
        run: ./ci/windows/unit.ps1 build/tests diagnostics/tests
      - name: sbx setup
        if: ${{ !cancelled() }}
        run: ./ci/windows/logged.ps1 diagnostics/setup.log build/bin/sbx.exe setup
      - name: sbx doctor
        if: ${{ !cancelled() }}
        run: ./ci/windows/logged.ps1 diagnostics/doctor.log build/bin/sbx.exe doctor
      - name: The suite against the elevated back end
        if: ${{ !cancelled() }}
        uses: ./
        with:
          target: reference
          executables: build/bin
          out: reports-windows/reference
          artifact-name: report-reference
      - name: The suite against the unelevated back end
        if: ${{ !cancelled() }}
        uses: ./
        with:
          target: reference-unelevated
          executables: build/bin
          out: reports-windows/reference-unelevated
          artifact-name: report-reference-unelevated
      - name: The suite catches each weakened target
        if: ${{ !cancelled() }}
        run: ./ci/windows/weakened.ps1 build/bin reports-windows/reference diagnostics/weakened
      - name: Collect diagnostics
        if: always()
        run: ./ci/windows/diagnose.ps1 diagnostics/machine
      - name: sbx uninstall
        if: always()
        run: ./ci/windows/logged.ps1 diagnostics/uninstall.log build/bin/sbx.exe uninstall
      - name: Nothing is left
        if: always() && steps.ready.outcome == 'success'
        run: |
          ./ci/windows/snapshot.ps1 diagnostics/state-after.txt
          ./ci/windows/leftovers.ps1 diagnostics/state-before.txt diagnostics/state-after.txt
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: diagnostics
          path: diagnostics

  # On a machine of their own, since each installs accounts and filters. Their verdicts are
  # theirs: they do not hold up a release.
  peers:
    name: Codex and srt on Windows
    needs: linux
    runs-on: windows-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: build
          path: build
      - name: Install them
        run: ./ci/windows/install-peers.ps1
      - name: Judge them
        run: ./ci/windows/peers.ps1 build/bin reports-peers
      - if: ${{ !cancelled() }}
        uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Benchmark
        if: ${{ !cancelled() }}
        run: ./ci/windows/bench.ps1 build/bin reports-peers
      - name: Collect diagnostics
        if: always()
        run: ./ci/windows/diagnose.ps1 reports-peers/machine
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report-peers
          path: reports-peers

  windows-build:
    name: Build on Windows
    runs-on: windows-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Configure
        run: |
          $env:VCPKG_ROOT = $env:VCPKG_INSTALLATION_ROOT
          cmake --preset windows
      - name: Build
        run: cmake --build --preset windows
      - name: Start it
        run: build/bin/sbx-conform.exe list

  release:
    name: Publish the zip
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [linux, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      # The names hold the project's version, so a tag that differs from it fails here.
      - name: Check and publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          zip=sbx-conform-${GITHUB_REF_NAME#v}-windows-x64.zip
          sha256sum --check "$zip.sha256"
          gh release create "$GITHUB_REF_NAME" "$zip" "$zip.sha256" --verify-tag \
            --notes "See CHANGELOG.md in the zip."
