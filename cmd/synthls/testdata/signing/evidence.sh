# evidence.sh KEY RESULT [SED-SCRIPT] writes and signs ../evidence.json, for the source as it is now.
set -eu
sh verify.sh | sed -e "s/\"result\": \"[a-z]*\"/\"result\": \"$2\"/" -e "${3:-}" > ../evidence.json
ssh-keygen -Y sign -n synthls -f "../$1" < ../evidence.json > ../evidence.json.sig
