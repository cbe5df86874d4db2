// The scenes of one window: changing files, and what that leaves to be done.
import './scenes/proposals';
import './scenes/guard';
import './scenes/aftercare';
