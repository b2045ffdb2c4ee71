#include "folder.h"

static const char record[] =
	"{'id':-1.5e3,'code':'{ \\'\xe2\x82\xac\\u00e9 }','run':{'ok':true},'a':[{'b':null}]}";

static void
a_record_may_be_torn_at_any_byte(void)
{
	for (int len = 1; len < (int)strlen(record); len++) {
		remove("torn.txt");
		put("file", FZ_TEXT("{'id':1}\n%.*s\n{'id':2}\n%.*s", len, record, len, record));
		mend("file");
		CHECK(!strcmp(text_of("file"), FZ_TEXT("{'id':1}\n%*s{'id':2}\n", len + 1, "")));
		CHECK(count_lines("torn.txt") == 2);
	}
}

static void
a_record_that_was_appended_to_a_torn_one_stays(void)
{
	remove("torn.txt");
	put("file", FZ_TEXT("{'code':'a%s\n", record));
	mend("file");
	CHECK(!strcmp(text_of("file"), FZ_TEXT("%10s%s\n", "", record)));
	CHECK(!strcmp(text_of("torn.txt"), "{'code':'a\n"));
}

static void
an_edit_is_not_taken_for_a_tear(void)
{
	static const char *const edits[] = {
		"  'code': 'a',\n",
		"}\n",
		"[\n",
		"{'note':'caf\xe9','run':{'ms':1}}\n",
		"{'a':1,}\n",
		"{'a':1}{'b':2}\n",
		"# {'a':1}\n",
	};

	for (size_t i = 0; i < FZ_COUNT(edits); i++)
		CHECK(torn_length(swap_quotes(FZ_TEXT("%s", edits[i])), strlen(edits[i])) == 0);
}

int
main(void)
{
	enter_folder();
	a_record_may_be_torn_at_any_byte();
	a_record_that_was_appended_to_a_torn_one_stays();
	an_edit_is_not_taken_for_a_tear();
}
