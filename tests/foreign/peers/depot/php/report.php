<?php

const OPTIONS = ['cache_wsdl' => WSDL_CACHE_NONE];

function show(string|int|float ...$values): void
{
    file_put_contents('php://stdout', implode('|', $values) . "\n");
}

function showParcel(object $it): void
{
    $lists = array_map(fn (array $list) => '[' . implode(', ', $list) . ']', [$it->none, $it->one, $it->many]);
    $note = property_exists($it, 'note') ? $it->note : 'absent';
    show($it->label, $it->count, $it->serial, $it->weight, $it->sent, bin2hex($it->seal), $note, ...$lists);
}
