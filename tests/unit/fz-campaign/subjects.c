#include "folder.h"

static void
repair_gets_what_was_rejected_since_the_last_repairs(void)
{
	put("written.ndjson", "{'id':1,'verdict':'rejected'}\n"
	                      "{'id':2,'verdict':'rejected','gen':{'strategy':'repair'}}\n"
	                      "{'id':3,'verdict':'ok'}\n{'id':4,'verdict':'rejected'}\n");
	PRINTS(print_subjects, "{'id':4,'verdict':'rejected'}\n", "repair");
}

static void
neighbours_gets_each_new_bug_once(void)
{
	put("written.ndjson", "{'gen':{'strategy':'neighbours','parents':[1]}}\n"
	                      "{'gen':{'strategy':'repair','parents':[2]}}\n");
	put("findings.ndjson", "{'id':1}\n{'id':2}\n{'id':3,'dedup':{'duplicate':'yes'}}\n"
	                       "{'id':4,'run':{'after_error':true}}\n");
	PRINTS(print_subjects, "{'id':2}\n", "neighbours");
}

int
main(void)
{
	enter_folder();
	repair_gets_what_was_rejected_since_the_last_repairs();
	neighbours_gets_each_new_bug_once();
}
