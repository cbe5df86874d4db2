// `go test ./editors/` supplies a workspace to copy as the current directory, and the package as SYNTHLS_VSIX.
import './scenes/trust';
import './scenes/typing';
import './scenes/picture';
import './scenes/testing';
import './scenes/proposals';
import './scenes/guard';
import './scenes/aftercare';
