// The work is in the library, beside the session that it needs.
extern "C" int warpscopeReplay(int count, char** arguments);

int main(int count, char** arguments) { return warpscopeReplay(count, arguments); }
