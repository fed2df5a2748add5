/* Keeps the latest notes in the capture file. */
#ifndef CUO_RECORDER_STORED_NOTES_H
#define CUO_RECORDER_STORED_NOTES_H

/* Queues a snapshot of the notes on the default output, if that is a capture file. Takes the outputs' lock. */
void cuo_store_notes(void);

#endif
