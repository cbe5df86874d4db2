// The scenes of one window: writing contracts and specs, and running them.
import './scenes/trust';
import './scenes/typing';
import './scenes/picture';
import './scenes/testing';
import './scenes/contracts';
import './scenes/proposals';
