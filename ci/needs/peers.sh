# shellcheck shell=bash
# Other people's sandboxes, at the versions that the built-in targets were written for.
#   SBX_CODEX   the folder of codex.exe for Windows
#   SBX_SRT     srt's script, which SBX_NODE runs

codex_version=0.177.4 srt_version=0.0.84
need_packages socat ripgrep
need_conda node-linux linux-64 nodejs=22
export SBX_NODE=$SBX_CACHE/node-linux/bin/node

peer_npm() { PATH=${SBX_NODE%/*}:$PATH quietly npm --no-audit --no-fund --ignore-scripts "$@"; }

install_codex() {
    say "Installing Codex $codex_version for Windows"
    peer_npm pack --pack-destination "$1" "@openai/codex@$codex_version-win32-x64"
    tar -xzf "$1"/*.tgz -C "$1" --strip-components=3 --exclude=voice --exclude='*code-mode*'
    rm "$1"/*.tgz
    x86_64-w64-mingw32-gcc-win32 -shared -O2 -s -o "$1/bin/bcryptprimitives.dll" \
        "$SBX_ROOT/tests/peers/bcryptprimitives.c" -lbcrypt
}

install_srt() {
    say "Installing srt $srt_version"
    peer_npm install --prefix "$1" "@anthropic-ai/sandbox-runtime@$srt_version"
}

cached "$SBX_CACHE/codex-$codex_version" install_codex
cached "$SBX_CACHE/srt-$srt_version" install_srt
export SBX_CODEX=$SBX_CACHE/codex-$codex_version/bin
export SBX_SRT=$SBX_CACHE/srt-$srt_version/node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js
