# Makes the example workspace, and three keys beside it.
set -eu
cp -R "$REPO/examples/signed" "$(dirname "$0")"/*.sh .
for key in owner verifier stranger; do ssh-keygen -q -t ed25519 -N '' -f $key; done
