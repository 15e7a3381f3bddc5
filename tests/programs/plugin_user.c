/* Takes the address of a library's function, which without PIE is then that of a stub. */
void enter_plugin(void);

int main(void)
{
    void (*volatile enter)(void) = enter_plugin;
    enter();
    return 0;
}
