unsafe { for (long* p = (long*)0x400000; ; p++) *p = 0; }
