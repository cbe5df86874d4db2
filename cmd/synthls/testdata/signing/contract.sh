# contract.sh KEY [SED-SCRIPT] [NAMESPACE] writes and signs ../contract.json.
set -eu
digest=$(synthls synthesize inspect timeout.synth.json | sed -n 's/^  "digest": "\(.*\)",$/\1/p')
sed "${2:-}" > ../contract.json <<END
{"schema": "synthls-desired-state/v1", "id": "TIMEOUT-7", "workspace": "$PWD", "not_after": "2099-01-01T00:00:00Z",
 "synthesis_profile": {"spec_path": "timeout.synth.json", "spec_digest": "$digest", "native_repair_route": "apply"},
 "objective": "Survive a failover", "obligations": [{"id": "failover-drill"}],
 "source_paths": ["service.conf", "outlasts.sh"], "mutation_paths": ["service.conf"]}
END
ssh-keygen -Y sign -n "${3:-synthls}" -f "../$1" < ../contract.json > ../contract.json.sig
