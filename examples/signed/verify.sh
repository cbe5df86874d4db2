#!/bin/sh
# The verifier's own test, which the spec never sees. It prints evidence for the source as it is now.
set -eu
digest=$(synthls protected-admission show TIMEOUT-7 | sed -n 's/^Source digest: //p')
if sh outlasts.sh 20; then result=passed; else result=failed; fi
cat <<END
{"schema": "synthls-evidence/v1", "root": "TIMEOUT-7", "obligation": "failover-drill",
 "source_digest": "$digest", "result": "$result"}
END
