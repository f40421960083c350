package aggregate

// MaxOwnBytes lets a small log bring the workers to their common tally.
var MaxOwnBytes = &maxOwnBytes
