// The scenes of one window: saving files, and what that leaves to be done.
import './scenes/guard';
import './scenes/aftercare';
