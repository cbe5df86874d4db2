package retry

const firstDelayMillis = 50
